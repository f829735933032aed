"""The templates and the style sheet that the widgets and the report share."""
