# CREATE_DURATION,DESTROY_DURATION; one may be empty
terraform import time_sleep.propagation 1s,
