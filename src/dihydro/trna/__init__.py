"""Find and number tRNA cloverleaves."""
