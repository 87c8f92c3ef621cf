"""What the checking and comparing tools share. It needs only the standard library."""
