"""Reading text and tables from files, and writing files safely."""
