"""The services of the suite, and the command line that starts them."""
