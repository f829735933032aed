"""LambdaSlider: how flexible should the model be?"""

from diagwidgets.widgets.lambda_slider.widget import LambdaSlider

__all__ = ["LambdaSlider"]
