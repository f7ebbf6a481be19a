rules:
  unpinned-uses:
    config:
      policies:
        # The examples' placeholder for this repository. An example cannot know the commit that holds it.
        OWNER/cluster-e2e/*: ref-pin
        '*': hash-pin
