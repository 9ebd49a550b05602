package manifest

import (
	"cmp"
	"regexp"
	"time"

	"terraform.local/asplanned/internal/provider/tree"
)

const (
	// defaultManager is the official provider's. Under another name, a field that
	// is removed from an adopted manifest would stay on the server.
	defaultManager = "Terraform"
	defaultTimeout = 10 * time.Minute
)

// arguments are the resource's arguments other than the manifest.
type arguments struct {
	manager  string
	force    bool
	computed []tree.Path
	timeouts map[string]time.Duration // by "create", "update" and "delete"
	wait     expectation
}

// argumentsOf reads the arguments of a state, a plan or a valid configuration.
func argumentsOf(state tree.Value) arguments {
	args, _ := parseArguments(state)
	return args
}

// parseArguments passes over what is unknown or invalid, and reports the latter.
func parseArguments(config tree.Value) (args arguments, diags diagnostics) {
	manager := config.Get("field_manager").Item(0)
	args.manager = cmp.Or(manager.Get("name").Text(), defaultManager)
	args.force = manager.Get("force_conflicts").IsTrue()

	for _, entry := range config.Get("computed_fields").Items() {
		if entry.Kind() != tree.String {
			continue
		}
		if path, err := tree.ParsePath(entry.Text()); err != nil {
			diags = append(diags, invalidPath("computed_fields", entry.Text(), err)...)
		} else {
			args.computed = append(args.computed, path)
		}
	}

	args.timeouts = map[string]time.Duration{}
	for _, operation := range []string{"create", "update", "delete"} {
		args.timeouts[operation] = defaultTimeout
		written := config.Get("timeouts").Item(0).Get(operation)
		if written.Kind() != tree.String {
			continue
		}
		if limit, err := time.ParseDuration(written.Text()); err != nil || limit <= 0 {
			diags = append(diags, failure("Invalid timeout",
				`timeouts.%s is %q. Write a positive duration, such as "90s" or "1h30m".`, operation, written.Text()).at("timeouts")...)
		} else {
			args.timeouts[operation] = limit
		}
	}

	wait := config.Get("wait").Item(0)
	args.wait.rollout = wait.Get("rollout").IsTrue()
	diags = append(diags, args.wait.addConditions(wait.Get("condition"))...)
	diags = append(diags, args.wait.addFields("wait", wait.Get("fields"))...)
	return args, append(diags, args.wait.addFields("wait_for", config.Get("wait_for", "fields"))...)
}

func (e *expectation) addConditions(blocks tree.Value) (diags diagnostics) {
	for _, block := range blocks.Items() {
		if block.Get("type").IsNull() {
			diags = failure("Condition without a type", `Set type in each condition block, such as type = "Ready".`).at("wait")
		}
		e.conditions = append(e.conditions, condition{block.Get("type").Text(), cmp.Or(block.Get("status").Text(), "True")})
	}
	return diags
}

func (e *expectation) addFields(argument string, fields tree.Value) (diags diagnostics) {
	for _, written := range fields.Names() {
		path, err := tree.ParsePath(written)
		if err != nil {
			diags = append(diags, invalidPath(argument, written, err)...)
			continue
		}
		expression := fields.Get(written).Text()
		if expression == anyValue {
			e.fields = append(e.fields, fieldMatch{path: path})
			continue
		}
		pattern, err := regexp.Compile(expression)
		if err != nil {
			diags = append(diags, failure("Invalid regular expression",
				"The pattern for %s is not valid: %s. Use %q to take any value.", written, err, anyValue).at(argument)...)
			continue
		}
		e.fields = append(e.fields, fieldMatch{path, pattern})
	}
	return diags
}

func invalidPath(argument, written string, err error) diagnostics {
	return failure("Invalid path", `%q is not a valid path: %s. Examples are spec.ports[0].port and metadata.labels["example.com/tier"].`,
		written, err).at(argument)
}
