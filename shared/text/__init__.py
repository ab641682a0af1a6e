"""English and Korean text: normal forms, sentences and words."""
