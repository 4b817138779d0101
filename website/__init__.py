"""What `mlcourse site` runs in a clone: pages, recorded explorers and slides."""
