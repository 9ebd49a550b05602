package protocol

// The fields of the messages about resources. Each is named as in the protocol's definition.
const (
	TypeName     Field = "type_name"
	Config       Field = "config"
	ProviderMeta Field = "provider_meta"

	// Of Read, which also replies with NewState, Private and NewIdentity.
	CurrentState    Field = "current_state"
	CurrentIdentity Field = "current_identity"

	// Of Plan. The planned ones go back in the request of Apply.
	PriorState       Field = "prior_state"
	ProposedNewState Field = "proposed_new_state"
	PlannedState     Field = "planned_state"
	PriorPrivate     Field = "prior_private"
	PlannedPrivate   Field = "planned_private"
	PlannedIdentity  Field = "planned_identity"
	RequiresReplace  Field = "requires_replace"
	LegacyTypeSystem Field = "legacy_type_system"

	// Of the reply to Apply.
	NewState    Field = "new_state"
	Private     Field = "private"
	NewIdentity Field = "new_identity"

	// Of UpgradeState and Import. Each of ImportedResources has a TypeName and a State.
	RawState          Field = "raw_state"
	UpgradedState     Field = "upgraded_state"
	ImportIdentity    Field = "identity"
	ImportID          Field = "id"
	ImportedResources Field = "imported_resources"
	State             Field = "state"
)

// Further fields, of MoveState, Configure and the reply to GetSchema.
const (
	SourceTypeName     Field = "source_type_name"
	TargetState        Field = "target_state"
	TerraformVersion   Field = "terraform_version"
	ServerCapabilities Field = "server_capabilities"
	PlanDestroy        Field = "plan_destroy"
)
