resource "aws_iam_role" "this" {
  for_each    = { cluster = "eks.amazonaws.com", node = "ec2.amazonaws.com" }
  name_prefix = "${var.name}-${each.key}-"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = each.value } }]
  })
}

resource "aws_iam_role_policy_attachment" "aws" {
  for_each = {
    AmazonEKSClusterPolicy    = "cluster"
    AmazonEKSWorkerNodePolicy = "node"
    AmazonEKS_CNI_Policy      = "node"
  }
  role       = aws_iam_role.this[each.value].name
  policy_arn = "arn:aws:iam::aws:policy/${each.key}"
}

resource "aws_iam_policy" "encryption" {
  name_prefix = "${var.name}-encryption-"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = ["kms:Encrypt", "kms:Decrypt"], Resource = aws_kms_key.secrets.arn }]
  })
}

resource "aws_iam_role_policy_attachment" "encryption" {
  role       = aws_iam_role.this["cluster"].name
  policy_arn = aws_iam_policy.encryption.arn
}

resource "aws_iam_openid_connect_provider" "this" {
  url            = aws_eks_cluster.this.identity[0].oidc[0].issuer
  client_id_list = ["sts.amazonaws.com"]
  tags           = { Name = "${var.name}-eks-irsa" }
}
