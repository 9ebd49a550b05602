# BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES,SECONDS
terraform import time_offset.expiry 2030-01-31T09:00:00Z,,,7,-1,,
