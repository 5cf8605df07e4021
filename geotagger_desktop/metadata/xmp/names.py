"""The qualified names of the XMP properties in use, in lxml's {namespace}Name notation."""

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
DC = "{http://purl.org/dc/elements/1.1/}"
XMP = "{http://ns.adobe.com/xap/1.0/}"
EXIF = "{http://ns.adobe.com/exif/1.0/}"
TIFF = "{http://ns.adobe.com/tiff/1.0/}"
PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
IPTC = "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}"
LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}"
DIGIKAM = "{http://www.digikam.org/ns/1.0/}"
DARKTABLE = "{http://darktable.sf.net/}"
IPTC_EXTENSION = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}"
ACDSEE = "{http://ns.acdsee.com/iptc/1.0/}"
DJI = "{http://www.dji.com/drone-dji/1.0/}"
DYNAMIC_MEDIA = "{http://ns.adobe.com/xmp/1.0/DynamicMedia/}"
GEOTAGGER = "{urn:geotagger-desktop:xmp/1/}"

PREFIXES = {
    DC: "dc",
    XMP: "xmp",
    EXIF: "exif",
    TIFF: "tiff",
    PHOTOSHOP: "photoshop",
    IPTC: "Iptc4xmpCore",
    LIGHTROOM: "lr",
    DIGIKAM: "digiKam",
    DARKTABLE: "darktable",
    DYNAMIC_MEDIA: "xmpDM",
    ACDSEE: "acdsee",
    GEOTAGGER: "geotagger",
}

TITLE = DC + "title"
CAPTION = DC + "description"
CAPTION_COPY = TIFF + "ImageDescription"
CREATOR = DC + "creator"
RIGHTS = DC + "rights"
RATING = XMP + "Rating"
LABEL = XMP + "Label"
RATING_MARK = GEOTAGGER + "Rating"
LABEL_MARK = GEOTAGGER + "Label"

DATES = (EXIF + "DateTimeOriginal", PHOTOSHOP + "DateCreated")
DIGITIZED_DATES = (XMP + "CreateDate", EXIF + "DateTimeDigitized")
DATE_OFFSET = EXIF + "OffsetTimeOriginal"
DATE_MARK = GEOTAGGER + "Date"
DATE_COPY_MARK = GEOTAGGER + "DateCopy"
POSITION_MARK = GEOTAGGER + "Position"
BASELINE_MARK = GEOTAGGER + "Baseline"

# In the order of Place's fields.
PLACE = (IPTC + "Location", PHOTOSHOP + "City", PHOTOSHOP + "State", PHOTOSHOP + "Country", IPTC + "CountryCode")
PLACE_STRUCTURES = (IPTC_EXTENSION + "LocationCreated", IPTC_EXTENSION + "LocationShown")
PLACE_STRUCTURE_FIELDS = tuple(
    IPTC_EXTENSION + name for name in ("Sublocation", "City", "ProvinceState", "CountryName", "CountryCode")
)
PLACE_MARKS = tuple(
    GEOTAGGER + name for name in ("AddedSublocation", "AddedCity", "AddedState", "AddedCountry", "AddedCode")
)

PLACE_TAGS_MARK = GEOTAGGER + "AddedPlaceTags"
CONTENT_TAGS_MARK = GEOTAGGER + "AddedTags"
REMOVED_TAGS_MARK = GEOTAGGER + "RemovedTags"
