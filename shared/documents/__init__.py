"""Course text: files in, passages out."""
