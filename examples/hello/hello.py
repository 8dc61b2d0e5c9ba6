import numpy as np

import oribi

water_height = oribi.load("dam_break.oribi")
print(water_height(np.array([0, 15, 30]), y=5))
