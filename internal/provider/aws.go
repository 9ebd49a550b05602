package provider

import "time"

func awsFamily(func() time.Time) family { return family{} }
