<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.geotagger.GeotaggerDesktop</id>
  <name>Geotagger Desktop</name>
  <summary>Put a holiday folder on the map and tag it</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT AND GPL-3.0-or-later</project_license>
  <description>
    <p>
      Geotagger Desktop works out where each photo of a trip was taken, from GPS fixes, recorded tracks, capture times
      and what the photos show. You correct the result on a map and choose among suggested tags.
    </p>
    <p>
      Positions and tags go into XMP sidecars that other photo programs read. Originals are never changed, every write
      can be undone, and no photo leaves the computer.
    </p>
  </description>
  <launchable type="desktop-id">geotagger-desktop.desktop</launchable>
  <provides>
    <binary>geotagger</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
