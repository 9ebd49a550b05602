// Command demo builds the provider, installs it into a scratch home, and shows
// faults of the official providers beside what ours does. It runs at the root
// of the checkout.
//
//	demo [SCENE]...
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
)

// A scene plays one fault and prints the outcome. It returns an error unless
// everything went as it says, so the demo cannot claim what did not happen.
type scene func(context.Context, *stage) error

type namedScene struct {
	name string
	play scene
}

var scenes = []namedScene{
	{"why", whyScene},
	{"run", runScene},
	{"time", timeScene},
	{"kubernetes", kubernetesScene},
	{"aws", awsScene},
	{"checker", checkerScene},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, only []string) error {
	for _, name := range only {
		if !slices.ContainsFunc(scenes, func(s namedScene) bool { return s.name == name }) {
			return fmt.Errorf("there is no scene named %q", name)
		}
	}
	root, err := os.MkdirTemp("", "asplanned-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	stage, err := newStage(ctx, root)
	if err != nil {
		return err
	}
	for _, scene := range scenes {
		if len(only) > 0 && !slices.Contains(only, scene.name) {
			continue
		}
		if err := scene.play(ctx, stage); err != nil {
			return fmt.Errorf("%s: %w", scene.name, err)
		}
	}
	return nil
}
