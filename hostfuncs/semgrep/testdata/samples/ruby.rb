class PeopleController < ApplicationController
  def search
    name = params[:name]
    # ruleid: ruby-sql-injection, ruby-sql-concatenated
    Person.where("name = '#{name}'")
    # ruleid: ruby-sql-injection
    Person.order(params[:sort])
    # ok: ruby-sql-injection
    Person.where("name = ?", name)
    # ok: ruby-sql-injection
    Person.where(name: name)
    # ruleid: ruby-command-injection
    system("finger #{name}")
    # ruleid: ruby-command-injection
    `finger #{name}`
    # ok: ruby-command-injection
    system("finger", "--", name)
    # ruleid: ruby-code-injection
    params[:kind].constantize
    # ok: ruby-code-injection
    person.send(:greet, name)
    # ruleid: ruby-template-injection
    render inline: "<p>#{name}</p>"
    # ok: ruby-template-injection
    render inline: "<p><%= name %></p>", locals: { name: name }
    # ruleid: ruby-xpath-injection
    people.xpath("//person[#{name}]")
    # ok: ruby-xpath-injection
    people.xpath("//person[@name=$name]", nil, name: name)
    # ruleid: ruby-path-traversal
    send_file Rails.root.join("uploads", name)
    # ok: ruby-path-traversal
    send_file Rails.root.join("uploads", File.basename(name))
    # ruleid: ruby-reflected-xss
    render html: "<p>#{name}</p>".html_safe
    # ok: ruby-reflected-xss
    render html: "<p>#{h(name)}</p>".html_safe
  end

  def follow
    # ruleid: ruby-ssrf
    Net::HTTP.get(URI(params[:url]))
    # ok: ruby-ssrf
    Net::HTTP.get(URI("https://example.com/items/#{params[:id]}"))
    # ruleid: ruby-open-redirect
    redirect_to params[:url]
    # ok: ruby-open-redirect
    redirect_to person_path(params[:id])
    # ruleid: ruby-deserialize-request
    Marshal.load(Base64.decode64(cookies[:cart]))
    # ok: ruby-deserialize-request
    YAML.safe_load(params[:cart])
    # ruleid: ruby-mass-assignment
    params.require(:person).permit!
    # ok: ruby-mass-assignment
    params.require(:person).permit(:name)
  end
end

class Person < ApplicationRecord
  def self.report(name)
    connection.execute(<<~SQL)
      SELECT * FROM people
      # ruleid: ruby-sql-heredoc
      WHERE name = '#{name}'
      # ok: ruby-sql-heredoc
      OR alias = #{connection.quote(name)}
    SQL
  end

  def download(url, name)
    # ruleid: ruby-ssrf-parameter
    URI.open(url)
    # ok: ruby-ssrf-parameter
    URI.open("https://example.com/?q=#{url}")
    # ruleid: ruby-path-parameter
    File.read(File.join(UPLOADS, name))
    # ok: ruby-path-parameter
    File.read(File.join(UPLOADS, File.basename(name)))
  end

  def self.lookup(text)
    query = "SELECT * FROM people WHERE name = '#{text}'"
    # ruleid: ruby-sql-concatenated
    find_by_sql(query)
    # ruleid: ruby-sql-concatenated
    where("name LIKE '%#{text}%'")
    # ok: ruby-sql-concatenated
    where("#{table_name}.id = #{text.to_i}")
    # ruleid: ruby-shell-variable
    system("finger #{text}")
    # ok: ruby-shell-variable
    system("finger #{text.shellescape}")
    # ruleid: ruby-eval-variable
    eval(text)
    # ok: ruby-eval-variable
    eval("1 + 1")
    # ruleid: ruby-deserialize-parameter
    Marshal.load(text)
    # ok: ruby-deserialize-parameter
    JSON.parse(text)
    # ruleid: ruby-xml-external-entities
    Nokogiri::XML(text) { |options| options.noent }
    # ok: ruby-xml-external-entities
    Nokogiri::XML(text) { |options| options.nonet }
    # ruleid: ruby-html-variable
    "<b>#{text}</b>".html_safe
    # ok: ruby-html-variable
    "<b>#{h(text)}</b>".html_safe
  end
end

get "/hello" do
  # ruleid: ruby-reflected-xss
  "<p>Hello #{params[:name]}</p>"
end
