package php

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var lacks = []lang.Lack{
	{Pattern: regexp.MustCompile(`(?:Failed opening|Cannot open).*vendor/autoload\.php`), Installs: []lang.Install{{Command: "composer install"}}},
}
