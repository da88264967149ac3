"""Running a pipeline over a corpus: in chunks, on any number of cores, with a journal."""
