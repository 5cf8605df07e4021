"""The offline web gallery: `page` renders the images and the template, and `map_data` builds its vector map."""
