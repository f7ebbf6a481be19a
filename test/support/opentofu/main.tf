terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "name" {
  type = string
}

variable "tags" {
  type = map(string)
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true
  max_retries             = 2

  default_tags {
    tags = var.tags
  }
}
