"""tools/docs builds these pages, with the package that is in the build folder."""

import fusescope

project = "fusescope"
author = "The fusescope authors"
release = fusescope.__version__

extensions = ["myst_parser", "fusescope.sphinx"]
myst_fence_as_directive = ["fusescope"]
myst_heading_anchors = 3
smartquotes = False  # which would turn --json into a dash

html_show_copyright = False
html_theme_options = {"page_width": "1200px", "body_max_width": "auto"}

latex_engine = "xelatex"
