"""From the bytes that were handed in to cells and statements. Nothing here runs them."""
