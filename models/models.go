// Package models holds the shipped bundles. The programs load them from where they are installed.
package models

import _ "embed" // the manifest

// DefaultManifest is the default bundle's, whose model of remaining life serves bundles that have none.
//
//go:embed default/manifest.json
var DefaultManifest []byte
