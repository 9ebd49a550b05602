package launch

import (
	"path/filepath"
	"slices"

	"terraform.local/asplanned/internal/files/lockfile"
	"terraform.local/asplanned/internal/run/reuse"
	"terraform.local/asplanned/internal/run/shim"
)

// keeperSocket returns where the shims find their reuse.Keeper, or "" for a command that gets none. The
// others, such as `test` and the apply of a saved plan, may run a provisioner before any shim sees a call.
func (p *preparation) keeperSocket() string {
	plansFirst := slices.Contains([]string{"validate", "plan", "apply", "destroy", "refresh", "import"}, p.Invocation.Subcommand)
	if !plansFirst || p.Invocation.SavedPlan(p.RootModule) != "" {
		return ""
	}
	return filepath.Join(p.dir, "keeper")
}

// startKeeper returns a function that ends it. Without a keeper, the command is only slower.
func (p *preparation) startKeeper() (stop func()) {
	if socket := p.keeperSocket(); socket != "" {
		if keeper, err := reuse.Listen(socket, p.actsUnseen); err == nil {
			return keeper.Close
		}
	}
	return func() {}
}

// actsUnseen reports whether the user or a provisioner may change something after the plan, of which no shim learns.
func (p *preparation) actsUnseen() bool {
	return p.Invocation.Applies() &&
		(!p.Invocation.IsOn("auto-approve") || lockfile.HasProvisioner(p.CLI.Name, p.RootModule, p.DataDir))
}

// inheritSchemas gives a command that is only for schemas those of the one before, and reports whether a provider has one.
func (p *preparation) inheritSchemas(of provider) bool {
	before := p.session.lastCommandDir
	return p.start.ForSchemas && before != "" && shim.InheritSchemas(before, p.dir, of.address.String())
}
