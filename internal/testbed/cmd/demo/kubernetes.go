package main

import "context"

func kubernetesScene(context.Context, *stage) error { return nil }
