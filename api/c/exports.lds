{ global: lamina_*; local: *; };
