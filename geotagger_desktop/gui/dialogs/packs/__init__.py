"""The pack manager: `manager` lists, installs and removes packs, and `area_form` configures a build from Commons."""
