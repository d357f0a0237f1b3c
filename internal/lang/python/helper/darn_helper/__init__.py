"""The part of darn that runs inside the Python under test, 3.8 or later."""
