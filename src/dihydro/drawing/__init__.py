"""One tRNA as SVG. It lies below `prediction`, so that a `Trna` can draw itself."""
