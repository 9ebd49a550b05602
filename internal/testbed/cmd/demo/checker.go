package main

import "context"

func checkerScene(context.Context, *stage) error { return nil }
