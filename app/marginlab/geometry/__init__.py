"""From a fitted g to lines, regions and slack segments."""
