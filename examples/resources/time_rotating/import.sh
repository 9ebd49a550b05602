# BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES
terraform import time_rotating.token 2030-01-31T09:00:00Z,0,0,30,0,0

# BASE,DEADLINE
terraform import time_rotating.once 2030-01-31T09:00:00Z,2031-01-31T09:00:00Z
