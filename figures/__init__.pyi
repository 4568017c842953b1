from .saving import save as save
from .stopping_time import plot_stopping_time as plot_stopping_time
