"""One module for each group of pages. A view shows a page, and an action takes a form posted to it."""
