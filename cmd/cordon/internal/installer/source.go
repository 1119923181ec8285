package installer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"cordon/cmd/cordon/internal/inventory"
	"cordon/cmd/cordon/internal/oci"
	"cordon/runtime/registry"
)

// A Source is a module's bytes, and where they came from.
type Source struct {
	// Name is what the module is called unless the operator chooses.
	Name   string
	Binary []byte
	Origin registry.Origin
}

// Fetch reads a file, or pulls an oci:// reference whose signature satisfies trust.
func Fetch(ctx context.Context, operand string, trust oci.Trust) (Source, error) {
	if strings.HasPrefix(operand, oci.Scheme) {
		return pull(ctx, operand, trust)
	}
	if trust != (oci.Trust{Unsigned: trust.Unsigned}) {
		return Source{}, errors.New("a file has no signature to check; --key, --identity and --issuer need oci://REF")
	}
	path, err := filepath.Abs(operand)
	if err != nil {
		return Source{}, err
	}
	binary, err := registry.ReadFile(operand)
	return Source{Name: NameAfter(path), Binary: binary, Origin: registry.Origin{Source: path}}, err
}

func pull(ctx context.Context, reference string, trust oci.Trust) (Source, error) {
	repository, err := oci.Open(ctx, reference)
	if err != nil {
		return Source{}, err
	}
	signer, err := trust.Signer()
	if err != nil {
		return Source{}, err
	}
	binary, digest, err := repository.Pull(ctx, signer)
	if err != nil {
		return Source{}, fmt.Errorf("%s is not added: %w", repository, err)
	}
	origin := registry.Origin{Source: repository.String(), Manifest: digest, Signer: signer.Name}
	return Source{Name: NameAfter(repository.Name()), Binary: binary, Origin: origin}, nil
}

// Push uploads a file to an oci:// reference, and returns where it now is, by digest and without the scheme.
// It sends nothing unless the file is a module or a plug-in.
func Push(ctx context.Context, file, reference string) (string, error) {
	repository, err := oci.Open(ctx, reference)
	if err != nil {
		return "", err
	}
	binary, err := registry.ReadFile(file)
	if err != nil {
		return "", err
	}
	inspection, err := inventory.Inspect(binary)
	if err != nil {
		return "", fmt.Errorf("%s is not pushed: %w", file, err)
	}
	if inspection.Refusal != "" {
		return "", fmt.Errorf("%s is not pushed: %s", file, inspection.Refusal)
	}
	digest, err := repository.Push(ctx, binary)
	if err != nil {
		return "", fmt.Errorf("%s is not pushed to %s: %w", file, repository, err)
	}
	return repository.At(digest), nil
}
