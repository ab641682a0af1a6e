"""Question banks as files: reading the formats that teachers have, and writing three of them."""
