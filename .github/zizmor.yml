rules:
  unpinned-uses:
    config:
      policies:
        # The examples' placeholder for this repository. An example cannot know the commit that holds it.
        OWNER/cluster-e2e/*: ref-pin
        '*': hash-pin
  # These secrets are the caller's, and an environment could put cleanup behind an approval.
  secrets-outside-env:
    ignore: [e2e.yml, nuke.yml]
