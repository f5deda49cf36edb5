"""`warpboard export` and `warpboard restore`: every row of a database, to a file and back."""
