"""PRThresholdDial: few false alarms, or few misses?"""

from diagwidgets.widgets.threshold_dial.widget import PRThresholdDial

__all__ = ["PRThresholdDial"]
