"""Every frame of a recording through the pipeline and a view, into files."""
