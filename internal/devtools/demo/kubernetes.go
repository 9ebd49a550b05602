package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/cluster"
	"terraform.local/asplanned/internal/testbed/tools"
)

const (
	certificateCase = "internal/provider/manifest/testdata/cases/certificate/main.tf"
	certificatePath = "/apis/certs.example.test/v1/namespaces/default/certificates/x"
)

var certificateSteps = []string{"apply", "next plan", "plan after an outside edit"}

// kubernetesScene applies a Certificate whose webhook turns "24h" into "24h0m0s"
// and drops isCA = false, on a real API server.
func kubernetesScene(ctx context.Context, s *stage) error {
	c, err := cluster.Start(ctx)
	if err != nil {
		return err
	}
	defer c.Stop()
	if err := c.Define(ctx, cluster.CertificateDefinitions); err != nil {
		return err
	}
	theirOutcomes, ourOutcomes, err := s.playOnBoth(ctx, tools.KubernetesProvider, "kubernetes", certificateCase,
		func(ctx context.Context, w *cli.Workspace) ([]string, error) { return playCertificate(ctx, c, w) })
	if err != nil {
		return err
	}
	const title = `A Certificate whose webhook respells duration = "24h"`
	if err := printSideBySide(title, tools.KubernetesProvider, certificateSteps, theirOutcomes, ourOutcomes); err != nil {
		return err
	}
	if !strings.Contains(theirOutcomes[0], "inconsistent result") ||
		!slices.Equal(ourOutcomes, []string{"created", "no change", `duration = "999h0m0s" -> "24h"`}) {
		return errors.New("expected an inconsistent result from the official provider, and from ours convergence and then the drift")
	}
	return nil
}

// playCertificate gives the outcome of each of certificateSteps, and removes the
// object afterwards.
func playCertificate(ctx context.Context, c *cluster.Cluster, w *cli.Workspace) ([]string, error) {
	w.Env = append(w.Env, "KUBE_CONFIG_PATH="+c.Kubeconfig)
	applied := "created"
	if result, err := w.Apply(ctx); err != nil {
		if applied, err = failedApply(result, err); err != nil {
			return nil, err
		}
	}
	next, err := planCertificate(ctx, w)
	if err != nil {
		return nil, err
	}
	if _, err := c.Patch(ctx, certificatePath, `{"spec":{"duration":"999h"}}`); err != nil {
		return nil, err
	}
	edited, err := planCertificate(ctx, w)
	if err != nil {
		return nil, err
	}
	return []string{applied, next, edited}, c.Delete(ctx, certificatePath)
}

var durationDiff = regexp.MustCompile(`duration = "\w+" -> "\w+"`)

func planCertificate(ctx context.Context, w *cli.Workspace) (string, error) {
	plan, err := w.Plan(ctx)
	if err != nil {
		return "", err
	}
	switch actions := plan.Changes()["kubernetes_manifest.x"]; actions {
	case "":
		return "no change", nil
	case "update":
		return durationDiff.FindString(plan.Text()), nil
	case "delete,create":
		return "deletes it and creates it again", nil
	default:
		return "", fmt.Errorf("unexpected plan: %s", actions)
	}
}
