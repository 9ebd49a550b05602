package main

import "context"

func awsScene(context.Context, *stage) error { return nil }
