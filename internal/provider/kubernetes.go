package provider

func kubernetesFamily() family { return family{} }
