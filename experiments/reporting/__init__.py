"""From the cells of a run to its results, tables, spreadsheets and page."""
