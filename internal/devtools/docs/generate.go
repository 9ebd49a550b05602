package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/asplanned/internal/release"
	"terraform.local/asplanned/internal/testbed/cli"
	"terraform.local/asplanned/internal/testbed/tools"
)

// typePrefix is what tfplugindocs expects each resource type to start with.
// Ours keep their official names, so it is shown a copy in which they do.
const typePrefix = release.Name + "_"

// generate runs tfplugindocs in scratch, and returns the pages by name.
func generate(ctx context.Context, scratch string) (map[string]string, error) {
	schema, err := providerSchema(ctx, scratch)
	if err != nil {
		return nil, err
	}
	checkout := filepath.Join(scratch, "checkout")
	for _, dir := range []string{"templates", "examples"} {
		if err := os.CopyFS(filepath.Join(checkout, dir), os.DirFS(dir)); err != nil {
			return nil, err
		}
	}
	prefixed := map[string]*tfjson.Schema{}
	var unprefix []string
	for name, resource := range schema.ResourceSchemas {
		prefixed[typePrefix+name] = resource
		unprefix = append(unprefix, typePrefix+name, name)
		examples := filepath.Join(checkout, "examples", "resources")
		if err := os.CopyFS(filepath.Join(examples, typePrefix+name), os.DirFS(filepath.Join(examples, name))); err != nil {
			return nil, err
		}
	}
	schema.ResourceSchemas = prefixed
	encoded, err := json.Marshal(tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{release.Name: schema}})
	if err != nil {
		return nil, err
	}
	schemaFile := filepath.Join(scratch, "schema.json")
	if err := os.WriteFile(schemaFile, encoded, 0o644); err != nil {
		return nil, err
	}
	if _, err := cli.Go(ctx, "tool", "-modfile=tools/go.mod", "tfplugindocs", "generate",
		"--provider-dir", checkout, "--provider-name", release.Name, "--providers-schema", schemaFile); err != nil {
		return nil, err
	}
	pages, err := generatedPages(filepath.Join(checkout, "docs"))
	for name, page := range pages {
		pages[name] = strings.NewReplacer(unprefix...).Replace(page)
	}
	return pages, err
}

// providerSchema asks the pinned Terraform. Left to itself, tfplugindocs would
// download one, and look for the provider under hashicorp/.
func providerSchema(ctx context.Context, scratch string) (*tfjson.ProviderSchema, error) {
	provider, err := cli.Build(ctx, cli.ProviderPackage, scratch)
	if err != nil {
		return nil, err
	}
	w, err := cli.NewWorkspace(scratch, tools.Terraform)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(w.Mirror(release.Address, release.Version, provider), w.Write("main.tf", cli.Requiring(release.Name))); err != nil {
		return nil, err
	}
	if _, err := w.Run(ctx, "init"); err != nil {
		return nil, err
	}
	result, err := w.Run(ctx, "providers", "schema", "-json")
	if err != nil {
		return nil, err
	}
	var schemas tfjson.ProviderSchemas
	err = json.Unmarshal([]byte(result.Stdout), &schemas)
	return schemas.Schemas[release.Address], err
}
