"""Background work as the application sees it. `benchside_workers` carries it out."""
