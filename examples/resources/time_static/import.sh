terraform import time_static.release 2030-01-31T09:00:00Z
