image: localhost/busybox:1
script: sleep 3600
