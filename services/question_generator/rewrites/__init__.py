"""New questions made by rule from known ones, for a teacher to answer (Choi, Kim and Zhang)."""
