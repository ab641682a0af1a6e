"""Korean questions, by a BERT encoder and a Transformer decoder that copies, and by rule."""
