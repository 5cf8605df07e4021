// Reads or writes metadata with Immich's library, options and precedence rules.
// Usage: node immich.js read PHOTO...   or   node immich.js write PHOTO TAGS_AS_JSON
import { existsSync } from "node:fs";
import { ExifDateTime, ExifTool } from "exiftool-vendored";

const DATE_TAGS = ["SubSecDateTimeOriginal", "SubSecCreateDate", "DateTimeOriginal", "CreationDate", "CreateDate"];

const exiftool = new ExifTool({
  defaultVideosToUTC: true,
  backfillTimezones: true,
  inferTimezoneFromDatestamps: true,
  inferTimezoneFromTimeStamp: true,
  useMWG: true,
  taskTimeoutMillis: 120_000,
  writeArgs: ["-overwrite_original"],
});

function findDate(tags) {
  const dates = DATE_TAGS.map((name) => (typeof tags[name] === "string" ? ExifDateTime.fromEXIF(tags[name]) : tags[name]));
  return dates.find((date) => date instanceof ExifDateTime);
}

/** Return the local time, caption, latitude, rating and tags that Immich shows for the file at `path`. */
async function readAsset(path) {
  const media = await exiftool.read(path);
  const sidecar = existsSync(`${path}.xmp`) ? await exiftool.read(`${path}.xmp`) : {};
  const tags = { ...media, ...sidecar };
  // A sidecar's date brings its own zone. Otherwise the photo's date, as UTC if it has no zone, is converted.
  const sidecarDate = findDate(sidecar);
  const date = sidecarDate ?? findDate(media);
  const zone = (sidecarDate ? sidecar : tags).zone ?? "UTC";
  const instant = date?.hasZone ? date.toDateTime() : date?.toDateTime().setZone("UTC", { keepLocalTime: true });
  return {
    local_time: instant?.setZone(zone).toFormat("yyyy-MM-dd'T'HH:mm:ss") ?? null,
    caption: String(tags.ImageDescription || tags.Description || "").trim(),
    latitude: tags.GPSLatitude ?? null,
    rating: tags.Rating ?? null,
    tags: tags.TagsList ?? tags.HierarchicalSubject ?? [],
  };
}

const [command, ...parameters] = process.argv.slice(2);
try {
  if (command === "write") {
    // The ^ suffix makes ExifTool write empty values too.
    const entries = Object.entries(JSON.parse(parameters[1])).map(([name, value]) => [`${name}^`, value]);
    await exiftool.write(`${parameters[0]}.xmp`, Object.fromEntries(entries));
  } else {
    console.log(JSON.stringify(await Promise.all(parameters.map(readAsset))));
  }
} finally {
  await exiftool.end();
}
