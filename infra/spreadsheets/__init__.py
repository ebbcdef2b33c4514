"""Reading a table from a CSV or XLSX file, as people and their spreadsheets save it."""
