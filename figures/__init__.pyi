from .cost import plot_cost as plot_cost
from .saving import save as save
